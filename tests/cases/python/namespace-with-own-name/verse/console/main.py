from verse import config
from verse.config.loading import load
from verse.verse import Verse

load()  # direct
config.load()
Verse()
