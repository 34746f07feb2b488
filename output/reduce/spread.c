#include "output/reduce/spread.h"

void rs_spread_add(struct rs_spread *spread, int32_t rank, double value)
{
    if (spread->open_rank != rank + 1)
        rs_spread_close(spread);
    spread->open_rank = rank + 1;
    spread->open_sum += value;
}

void rs_spread_close(struct rs_spread *spread)
{
    if (!spread->open_rank)
        return;
    double value = spread->open_sum;
    if (!spread->ranks || value < spread->min)
        spread->min = value;
    if (!spread->ranks || value > spread->max) {
        spread->max = value;
        spread->max_rank = spread->open_rank - 1;
    }
    spread->sum += value;
    spread->mean = spread->sum / ++spread->ranks;
    spread->open_rank = 0;
    spread->open_sum = 0;
}
