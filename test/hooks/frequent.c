/* Functions to throttle and to select. */
static volatile long sink;

static void tiny(void)
{
    sink++;
}

static long fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static void solve_pressure(void)
{
    for (int i = 0; i < 100000; i++)
        tiny();
}

static void solve_velocity(void)
{
    for (int i = 0; i < 10; i++)
        sink += fibonacci(20);
}

static void rare(void)
{
    sink++;
}

static void step(void)
{
    solve_pressure();
    solve_velocity();
    rare();
}

int main(void)
{
    for (int i = 0; i < 3; i++)
        step();
    return 0;
}
