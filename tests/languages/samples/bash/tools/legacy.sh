add_item() { :; }
log() { :; }
usage() { :; }
