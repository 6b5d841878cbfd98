<?php
// Prints the table of the Laravel application in the current folder.
require 'Illuminate/autoload.php';
spl_autoload_register(function ($class) {
    $file = lcfirst(strtr($class, '\\', '/')) . '.php';
    is_file($file) && require $file;
});

$app = new Illuminate\Foundation\Application(getcwd());
$app->instance('config', new Illuminate\Config\Repository());
$app->instance('files', new Illuminate\Filesystem\Filesystem());
Illuminate\Support\Facades\Facade::setFacadeApplication($app);
$app->register(App\Providers\RouteServiceProvider::class);
$app->boot();

foreach ($app['router']->getRoutes() as $route) {
    $action = new ReflectionMethod(...explode('@', $route->getAction('uses')));
    $pattern = '/' . ltrim(str_replace('?}', '}', $route->uri()), '/');
    $file = substr($action->getFileName(), strlen(getcwd()) + 1);
    // HEAD comes with every GET.
    foreach ($route->methods() === $app['router']::$verbs ? ['*'] : array_diff($route->methods(), ['HEAD']) as $method) {
        echo "$method $pattern $file:$action->name\n";
    }
}
