<?php
namespace App\Http\Controllers;

class TailController
{
    public function index() {}
    public function show() {}
}
