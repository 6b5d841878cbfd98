#!/usr/bin/env bash
source "$(dirname "$0")/lib/cart.sh" # expect: import:cart.sh=lib/cart.sh

usage() { echo "main.sh ITEM"; }

main() {
  [ $# -gt 0 ] || usage # expect: usage=main.sh::usage
  result=$(add_item "$1") # expect: add_item=cart.sh::add_item
}

trap usage ERR # expect: reference:usage=main.sh::usage
main "$@"
