/* Named regions that begin and end in different functions. */
#include <rankscope.h>
#include <unistd.h>

static void timer_start(const char *name)
{
    rankscope_start(name);
}

static void timer_stop(const char *name)
{
    rankscope_stop(name);
}

static void begin_phase(const char *name)
{
    timer_start(name);
}

static void work(void)
{
    usleep(2000);
}

static void stops_and_goes_on(void)
{
    rankscope_stop("ends inside");
    work();
}

static void starts_and_goes_on(void)
{
    rankscope_start("begins inside");
    work();
}

int main(void)
{
    for (int i = 0; i < 3; i++) {
        begin_phase("solve");
        work();
        timer_start("halo");
        work();
        timer_stop("halo");
        timer_stop("solve");
    }
    rankscope_start("ends inside");
    stops_and_goes_on();
    starts_and_goes_on();
    work();
    rankscope_stop("begins inside");
    work();
    return 0;
}
