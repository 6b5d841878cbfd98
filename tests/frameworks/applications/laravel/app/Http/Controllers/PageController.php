<?php
namespace App\Http\Controllers;

class PageController
{
    public function home() {}
    public function about() {}
    public function wind() {}
    public function contact() {}
    public function hook() {}
    public function leave() {}
}
