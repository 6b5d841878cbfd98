import orm


class JobQuerySet(orm.QuerySet):
    def for_model(self, model): ...


class Job(orm.Model):
    def save(self):
        super().save()
