<?php
use App\Http\Controllers\Admin\KiteController as AdminKites;
use App\Http\Controllers\KiteController;
use App\Http\Controllers\LaunchController;
use App\Http\Controllers\PageController;
use App\Http\Controllers\TailController;
use Illuminate\Support\Facades\Route;

Route::get('/', [PageController::class, 'home'])->name('home');
Route::get('about', 'App\Http\Controllers\PageController@about');
Route::get('wind/{day?}', ['uses' => 'App\Http\Controllers\PageController@wind', 'as' => 'wind']);
Route::match(['get', 'post'], '/contact', [PageController::class, 'contact']);
Route::any('/hook', [PageController::class, 'hook']);
Route::post('/launch/{kite:slug}', LaunchController::class)->middleware('auth');

Route::resource('kites', KiteController::class);
Route::resource('kites.tails', TailController::class)->only(['index', 'show']);
Route::resource('boxes.tails', TailController::class)->only(['index', 'show'])->shallow();
Route::resource('people', TailController::class)->only('show')->parameters(['people' => 'name']);

Route::prefix('admin')->name('admin.')->middleware('auth')->group(function () {
    Route::resource('kites', AdminKites::class)->except(['create', 'store', 'show', 'edit', 'update']);
    Route::group(['prefix' => 'old', 'namespace' => 'App\Http\Controllers\Admin'], function () {
        Route::get('kites', 'KiteController@index');
    });
});
Route::controller(PageController::class)->prefix('pages')->group(function () {
    Route::get('home', 'home');
});
foreach (['north', 'south'] as $side) {
    Route::get("shore/$side", [PageController::class, 'wind']);
}
require __DIR__.'/extra.php';
