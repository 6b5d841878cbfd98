def apply(step):
    for _ in range(2):
        step()


def step0(): ...


def step1(): ...


def step2(): ...


def step3(): ...


def step4(): ...


def step5(): ...


def step6(): ...


def step7(): ...


def step8(): ...


def step9(): ...


apply(step0)
apply(step1)
apply(step2)
apply(step3)
apply(step4)
apply(step5)
apply(step6)
apply(step7)
apply(step8)
apply(step9)
