import enum
import sys

import mapper


class Colour(enum.Enum):
    RED = 1

    def describe(self):  # colour
        pass


class Meta(type):
    def __new__(cls, *arguments):
        pass


class Author(mapper.Model):
    def describe(self):  # author
        pass


class Book(mapper.Model, metaclass=Meta):
    author = mapper.ForeignKey(Author)

    def describe(self):  # book
        self.author.describe()


class Plain(metaclass=Meta):
    @classmethod
    def blank(cls):
        return cls.__new__(cls)


if sys.version_info < (3, 8):

    def origin():  # old
        pass
else:

    def origin():  # new
        pass


Colour.RED.describe()
for found in Author.objects.filter(name="a"):
    found.describe()
origin()  # use
