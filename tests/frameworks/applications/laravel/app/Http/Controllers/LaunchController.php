<?php
namespace App\Http\Controllers;

class LaunchController
{
    public function __invoke() {}
}
