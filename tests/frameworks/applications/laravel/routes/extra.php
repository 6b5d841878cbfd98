<?php
use App\Http\Controllers\PageController;
use Illuminate\Support\Facades\Route;

Route::delete('session', [PageController::class, 'leave']);
