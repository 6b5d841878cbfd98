def forward(apps):
    for job in apps.get_model("Job").objects.all():
        job.save()
