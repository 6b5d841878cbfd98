# Adds an item.
add_item() {
  local item=$1
  log "adding $item" # expect: log=cart.sh::log
}

function log {
  echo "$@" >&2 # expect: echo=external
}
