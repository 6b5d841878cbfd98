<?php
namespace App\Http\Controllers\Admin;

class KiteController
{
    public function index() {}
    public function destroy() {}
}
