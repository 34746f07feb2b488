/* An instrumented shared library, with a static function. */
__attribute__((noinline)) static void hidden_in_library(void (*callback)(void))
{
    callback();
}

void in_library(void (*callback)(void))
{
    hidden_in_library(callback);
}
