<?php
namespace Shop;

use Shop\Model\{Cart, Priced};
use Shop\Legacy\Cart as OldCart; // expect: import:Cart=Legacy/Cart.php::Cart
use function Shop\Model\format;

require_once __DIR__ . '/Legacy/Cart.php';

class Checkout extends Cart // expect: inherits:Cart=Model/Cart.php::Cart
{
    public function __construct(private OldCart $old) {}

    public function run(?Priced $priced)
    {
        $cart = new \Shop\Model\Cart(); // expect: Cart=Model/Cart.php::Cart
        $cart->add('tea')?->total(); // expect: add=Cart.add total=Model/Cart.php::Cart.total
        $this->old->total(); // expect: total=Legacy/Cart.php::Cart.total
        Cart::make()->add('tea'); // expect: make=Cart.make add=Cart.add
        $job = new class { function run() { $this->run(); } }; // expect: run=<anonymous>.run
        return format(parent::total()); // expect: format=Model/Cart.php::format total=Model/Cart.php::Cart.total
    }
}
