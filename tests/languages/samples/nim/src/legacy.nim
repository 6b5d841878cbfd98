proc check*(item: int): int = item

proc addItem*(item: int) = discard

template twice*(body: untyped) = body
