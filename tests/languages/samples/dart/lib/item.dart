enum State { open, paid }

class Item {}
