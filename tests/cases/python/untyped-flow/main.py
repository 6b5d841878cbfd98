import cook
from kitchen import Oven, spare

cook.Cook(Oven()).work()
cook.warm(thing=spare())
