<?php
use App\Http\Controllers\KiteController;
use App\Http\Controllers\TailController;
use Illuminate\Support\Facades\Route;

Route::prefix('v1')->group(function () {
    Route::apiResource('kites', KiteController::class);
    Route::apiResources(['kite-tails' => TailController::class], ['only' => ['index', 'show']]);
});
