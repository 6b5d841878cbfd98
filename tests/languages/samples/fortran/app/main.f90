program main
  use carts ! expect: import:carts=::carts
  use legacy, only: total, old_add => add
  type(cart) :: basket
  real :: prices(3)
  call add(basket, prices(1)) ! expect: add=carts.add prices=none
  call old_add(2.0) ! expect: old_add=legacy.add
  call basket%add(2.0) ! expect: add=?carts.add
  CALL TOTAL(1.0) ! expect: TOTAL=legacy.total
end program main
