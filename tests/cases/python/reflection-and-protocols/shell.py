import copy
import importlib


class Shell:
    PREFIX = "do_"
    prompt = ">"

    def do_help(self): ...

    def help(self): ...

    def _leave(self): ...

    do_quit = _leave

    def open(self): ...

    def __iter__(self): ...

    def __lt__(self, other): ...

    def __hash__(self): ...

    def __deepcopy__(self, seen): ...

    def __setattr__(self, name, value): ...

    def run(self, word):
        getattr(self, self.PREFIX + word)()
        getattr(self, "_".join(["do", word]))()
        type(self).__dict__["do_" + word](self)
        for step in ("open", "close"):
            getattr(self, step)()
        return self.__class__()


class History(dict):
    def last(self):
        return self[-1]


class Ring(History):
    def __getitem__(self, key): ...


def use(shell: Shell, shells: list[Shell], seen):
    print(getattr(shell, "prompt", ""))
    setattr(shell, "prompt", "$")
    shell.prompt = "#"
    print(*shell)
    zip(shell, seen)
    sorted(shells)
    sorted(shells, key=id)
    seen[shell] = True
    copy.deepcopy(shell)
    importlib.import_module("plugins").make("Lamp")
