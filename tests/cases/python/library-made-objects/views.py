from jobs import Job
from tags import Tag


def update(job):
    job.save()
    Tag.objects.for_model(Job)
