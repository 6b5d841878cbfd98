<?php
// Put before PHPUnit by `auto_prepend_file`. Xdebug traces the calls that the project makes, and at the end this
// writes where each function is declared, followed by the methods that it overrides.
(function () {
    $scratch = dirname(getcwd());
    if (!function_exists('xdebug_start_trace') || file_exists("$scratch/started")) {
        return;  // Tests may start PHP again.
    }
    touch("$scratch/started");
    xdebug_set_filter(XDEBUG_FILTER_TRACING, XDEBUG_PATH_INCLUDE, [getcwd() . '/']);
    xdebug_start_trace("$scratch/calls", XDEBUG_TRACE_COMPUTERIZED | XDEBUG_TRACE_NAKED_FILENAME);

    register_shutdown_function(function () use ($scratch) {
        xdebug_stop_trace();
        $place = fn ($declared) => [$declared->getFileName() ?: null, (int) $declared->getStartLine()];
        $functions = $classes = [];
        foreach (get_defined_functions()['user'] as $name) {
            $functions[$name] = [$place(new ReflectionFunction($name))];
        }
        foreach (get_declared_classes() as $name) {
            $class = new ReflectionClass($name);
            $constructor = strtolower($class->getConstructor()?->class ?? '');
            $classes[$constructor][] = [$class->getShortName(), ...$place($class)];
            $above = array_map(fn ($base) => new ReflectionClass($base), class_parents($name) + class_implements($name));
            foreach ($class->getMethods() as $method) {
                $bases = array_filter($above, fn ($base) => $base->hasMethod($method->name));
                $key = strtolower("$method->class::$method->name");
                $functions[$key] ??= [$place($method)];
                foreach ($bases as $base) {
                    $other = $place($base->getMethod($method->name));
                    in_array($other, $functions[$key]) || $functions[$key][] = $other;
                }
            }
        }
        $found = ['version' => PHP_VERSION, 'functions' => (object) $functions, 'classes' => (object) $classes];
        file_put_contents("$scratch/declared.json", json_encode($found, JSON_INVALID_UTF8_SUBSTITUTE));
    });
})();
