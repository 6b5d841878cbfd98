<?php
namespace Shop\Model;

interface Priced { public function total(): int; }

trait Logs { public function log(string $line) {} }

class Cart implements Priced // expect: implements:Priced=Priced
{
    use Logs; // expect: inherits:Logs=Logs
    const LIMIT = 20;
    private array $items = [];

    public static function make(): self { return new self(); }

    /**
     * Adds an item.
     */
    public function add(string $item): Cart
    {
        $this->log($item); // expect: log=Logs.log
        return $this;
    }

    public function total(): int { return count($this->items); } // expect: count=external
}

function format(int $amount) { return "$amount"; }
