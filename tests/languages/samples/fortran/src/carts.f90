module carts
  implicit none

  type :: priced
    real :: price
  end type priced

  type, extends(priced) :: cart ! expect: inherits:priced=priced
    integer :: count
  contains
    procedure :: add
  end type cart

contains

  ! Adds an item.
  subroutine add(self, price)
    class(cart), intent(inout) :: self
    real, intent(in) :: price
    self%price = Half(price) ! expect: Half=carts.half
  end subroutine add

  real function half(price)
    real, intent(in) :: price
    half = price / 2
  end function half
end module carts
