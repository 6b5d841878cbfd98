module legacy
contains
  subroutine add(price)
  end subroutine add

  subroutine total(price)
  end subroutine total
end module legacy
