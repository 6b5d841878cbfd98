<?php
namespace Shop\Legacy;

class Cart
{
    public function total() { return 1; }
    public function count() { return 1; }
}

function format($amount) { return 'old'; }
