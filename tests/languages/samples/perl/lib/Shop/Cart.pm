package Shop::Cart;
use strict;
use parent 'Shop::Base'; # expect: inherits:Base=Shop.Base

sub new { return bless {}, shift }

# Adds an item.
sub add {
    my ($self, $item) = @_;
    check($item); # expect: check=Shop.Cart.check
    $self->log($item); # expect: log=Base.log
}

sub check { return 1 }

package Shop::Base;

sub log { print @_ }

1;
