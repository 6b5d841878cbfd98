import orm


class TagQuerySet(orm.QuerySet):
    def for_model(self, model): ...


class Tag(orm.Model):
    objects = orm.Manager.from_queryset(TagQuerySet)()
