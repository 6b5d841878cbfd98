use Shop::Cart; # expect: import:Cart=Shop.Cart
use Legacy qw(check);

my $cart = Shop::Cart->new; # expect: new=Cart.new
$cart->add('tea'); # expect: add=Shop.Cart.add
Legacy::add('tea'); # expect: add=Legacy.add
check 'tea'; # expect: check=Legacy.check
