/* Ranks are grouped by their code, and balance is judged within the groups and between them. */
#include "base/command/ranges.h"
#include "output/merge/workers.h"
#include "test/analysis/cast.h"
#include "test/analysis/near.h"

enum { MOST_RANKS = 900, SEEDS = 16 };

static struct part parts[MOST_RANKS];

static struct part ocean(double seconds)
{
    return (struct part){
        .paths = {{"main;ocean;advect", 0.6 * seconds}, {"main;ocean;solve;dot", 0.4 * seconds}}};
}

static struct part air(double seconds)
{
    return (struct part){
        .paths = {{"main;air;radiate", 0.7 * seconds}, {"main;air;solve;dot", 0.3 * seconds}}};
}

static void fill(int first, int last, struct part part)
{
    for (int rank = first; rank <= last; rank++)
        parts[rank] = part;
}

/* `roles` is "name=ranks ..."; `kind` is that of the one finding, or NULL for none. */
static struct profile *check(int size, double wall_time, const char *roles, const char *kind)
{
    struct profile *profile = cast_job(size, wall_time, parts);
    char found[200] = "";
    for (size_t row = 0; row < profile_rows(profile, "roles"); row++)
        snprintf(found + strlen(found), sizeof found - strlen(found), "%s%s=%s", row ? " " : "",
                 profile_text(profile, "roles", "name", row),
                 profile_text(profile, "roles", "ranks", row));
    CHECK_TEXT(found, roles);
    CHECK_EQUAL(strstr(profile_summary(profile), "\nRoles ") != NULL, *roles != '\0');
    CHECK_EQUAL(profile_rows(profile, "findings"), kind != NULL);
    if (kind)
        CHECK_TEXT(profile_text(profile, "findings", "kind", 0), kind);
    return profile;
}

static void check_finding(struct profile *profile, const char *ranks, double seconds,
                          const char *words)
{
    CHECK_TEXT(profile_text(profile, "findings", "ranks", 0), ranks);
    CHECK_NEAR(profile_number(profile, "findings", "seconds", 0), seconds, 0.01);
    CHECK(strstr(profile_text(profile, "findings", "text", 0), words));
    profile_close(profile);
}

static void test_between_roles(void)
{
    fill(0, 3, ocean(10));
    fill(4, 7, air(10.0 / 3));
    check_finding(check(8, 10, "ocean=0-3 air=4-7", "role_imbalance"), "0-3", 10.0 / 3,
                  "moving 2 ranks: give ocean 6 instead of 4, and air 2 instead of 4.");
    fill(0, 5, ocean(6.6));
    fill(6, 7, air(6.5));
    profile_close(check(8, 6.7, "ocean=0-5 air=6-7", NULL));

    parts[0] = ocean(9);
    parts[1] = air(3);
    check_finding(check(2, 9, "ocean=0 air=1", "role_imbalance"), "0", 3, "about 3.0 for each");

    /* Roles that take turns gain nothing from another split. */
    fill(0, 3, ocean(7));
    fill(4, 7, air(3));
    profile_close(check(8, 10, "ocean=0-3 air=4-7", NULL));

    for (int rank = 0; rank < 4; rank++) {
        parts[rank] = ocean(5);
        parts[rank].program = rank % 2 ? "sea" : "lake";
    }
    profile_close(check(4, 5, "lake=0,2 sea=1,3", NULL));
}

static void test_within_a_role(void)
{
    fill(0, 3, ocean(6));
    fill(4, 7, air(5));
    parts[2].paths[0].seconds += 4;
    struct profile *profile = check(8, 10, "ocean=0-3 air=4-7", "straggler");
    CHECK_TEXT(profile_text(profile, "findings", "function", 0), "advect");
    check_finding(profile, "2", 3, "6.00 s on the other ranks of ocean");

    fill(4, 7, air(8));
    check_finding(check(8, 10, "ocean=0-3 air=4-7", "straggler"), "2", 2, "another role");
    fill(4, 7, air(10));
    profile = cast_job(8, 10, parts);
    for (size_t row = 0; row < profile_rows(profile, "findings"); row++)
        CHECK_TEXT(profile_text(profile, "findings", "kind", row), "role_imbalance");
    profile_close(profile);
}

static void test_managers_and_servers(void)
{
    fill(1, 3, (struct part){.paths = {{"main;work;task", 9.9}}, .line = 30, .answers = true});
    parts[0] = (struct part){.paths = {{"main", 0.001}}, .line = 20, .answers = true};
    profile_close(check(4, 10, "app.c:20=0 work=1-3", NULL));
    struct profile *pair = check(2, 10, "app.c:20=0 work=1", NULL);
    CHECK(strstr(profile_summary(pair), "mostly on ranks that only answer"));
    profile_close(pair);
    parts[0].paths[0].seconds = 0.7; /* waking up between polls is no work to share */
    profile_close(check(2, 10, "app.c:20=0 work=1", NULL));
    parts[0].paths[0].seconds = 0.001;
    parts[0].polls = true;
    profile_close(check(4, 10, "app.c:20=0 work=1-3", NULL));
    parts[0].polls = false;
    parts[0].paths[0] = (struct path){"main;manage;sort", 1.5};
    profile_close(check(4, 10, "manage=0 work=1-3", NULL));

    parts[0].paths[0].seconds = 10;
    fill(1, 3, (struct part){.paths = {{"main;work;task", 2}}, .line = 30, .answers = true});
    check_finding(check(4, 10, "manage=0 work=1-3", "role_imbalance"), "0", 5, "only one rank");

    fill(0, 6, ocean(9.9));
    parts[7] = (struct part){.paths = {{"main", 0.001}}, .line = 40, .io = 0.5};
    profile_close(check(8, 10, "ocean=0-6 app.c:40=7", NULL));
}

static void test_a_manager_needs_a_cpu_only_while_workers_wait(void)
{
    for (int waits = 0; waits < 2; waits++) {
        struct part worker = {
            .paths = {{"main;work;task", waits ? 7 : 9.9}}, .line = 30, .answers = true};
        fill(1, 3, worker);
        parts[0] =
            (struct part){.paths = {{"main", 0.001}}, .line = 20, .answers = true, .cpu_wait = 6};
        struct profile *profile =
            check(4, 10, "app.c:20=0 work=1-3", waits ? "cpu_shortage" : NULL);
        if (waits)
            check_finding(profile, "0", 3, "60.0% of the time");
        else
            profile_close(profile);
    }
}

static void test_what_is_no_role(void)
{
    /* The same code with next to nothing to do, of which the overhead is another mix. */
    parts[0] = (struct part){.paths = {{"main;step;force", 95}, {"main;step;pack", 4}}, .line = 20};
    parts[1] = (struct part){.paths = {{"main;step;pack", 4}}, .line = 20};
    profile_close(check(2, 100, "", "straggler"));

    /* Even and odd ranks exchange in different orders. */
    parts[0] = (struct part){.paths = {{"main;step;force", 9.9}}, .line = 20, .answers = true};
    parts[1] = (struct part){.paths = {{"main;step;force", 0.3}}, .line = 30, .answers = true};
    profile_close(check(2, 10, "", "straggler"));

    /* A consumer that is only starved. */
    parts[1] = (struct part){.line = 30};
    profile_close(check(2, 10, "", "straggler"));

    parts[0] = (struct part){.paths = {{"main;read_mesh", 8}, {"main;solve", 2}}};
    parts[1] = (struct part){.paths = {{"main;solve", 2}}};
    profile_close(check(2, 10, "", "serial_phase"));

    parts[0] = ocean(9);
    parts[1] = air(3);
    parts[0].is_unsampled = parts[1].is_unsampled = true;
    profile_close(check(2, 9, "", "straggler"));
}

/* More kinds of main code than the root is told of. */
static void test_ranks_that_all_differ_have_no_roles(void)
{
    static char names[400][24];
    for (int rank = 0; rank < 400; rank++) {
        snprintf(names[rank], sizeof *names, "main;task%d", rank);
        parts[rank] = (struct part){.paths = {{names[rank], 1}}};
    }
    profile_close(check(400, 1, "", NULL));
    profile_close(check(40, 1, "", NULL));
}

static struct {
    int size, role_of[MOST_RANKS];
    struct rs_record_header *records[MOST_RANKS];
} job;

/* Each role has a few routines of its own, perhaps under one caller, and shares two with all. */
static struct part draw_role(int role, double seconds)
{
    static char names[4][MOST_PATHS][32];
    int count = 2 + (int)(cast_random() * 10);
    bool has_caller = cast_random() < 0.5;
    struct part part = {
        .paths = {{"main;couple;pack", 0.05 * seconds}, {"main;norm", 0.05 * seconds}}};
    for (int i = 0; i < count; i++) {
        snprintf(names[role][i], sizeof **names, has_caller ? "main;role%d;f%d" : "main;f%d_%d",
                 role, i);
        part.paths[2 + i] = (struct path){names[role][i], 0.9 * seconds / count};
    }
    return part;
}

/* A rank has up to 5 times less to do than another of its role. Where all are of one role, some
 * have next to nothing. */
static int draw_job(unsigned seed)
{
    cast_seed(seed);
    int roles = 1 + (int)(seed % 4);
    job.size = seed / 4 % 2 ? 130 + (int)(cast_random() * (MOST_RANKS - 130))
                            : 4 + (int)(cast_random() * 20);
    double wall_time = roles == 1 ? 0.2 + 3 * cast_random() : 10;
    struct part models[4];
    for (int role = 0; role < roles; role++)
        models[role] = draw_role(role, wall_time * (0.6 + 0.4 * cast_random()));
    for (int rank = 0; rank < job.size; rank++) {
        int role = job.role_of[rank] = rank < roles ? rank : (int)(cast_random() * roles);
        struct part part = models[role];
        double scale = roles == 1 ? pow(cast_random(), 3) : 0.2 + 0.8 * cast_random();
        for (struct path *path = part.paths; path->names; path++)
            path->seconds *= scale;
        job.records[rank] = cast_record(rank, job.size, wall_time, &part);
    }
    return roles;
}

static void feed(struct rs_merge *merge, size_t worker, size_t workers, void *context)
{
    (void)context;
    for (int rank = 0; rank < job.size; rank++) {
        struct rs_view view;
        if ((size_t)rank / 4 % workers != worker)
            continue;
        CHECK(rs_view_open(&view, job.records[rank], job.records[rank]->used));
        CHECK(!rs_merge_add(merge, &view, false));
        rs_view_close(&view);
    }
}

static struct profile *merge_by(size_t workers)
{
    char *path = rs_merge_with_workers(
        &(struct rs_merge_options){.output = "./", .summary = "off", .at_finalize = true}, workers,
        2, feed, NULL);
    CHECK(path);
    struct profile *profile = profile_open(path);
    free(path);
    return profile;
}

static void test_random_jobs_get_their_true_roles_on_any_nodes(unsigned seeds)
{
    for (unsigned seed = 0; seed < seeds; seed++) {
        int roles = draw_job(seed);
        struct profile *alone = merge_by(1);
        if (profile_rows(alone, "roles") != (size_t)(roles > 1 ? roles : 0))
            fprintf(stderr, "seed %u\n%s", seed, profile_summary(alone));
        CHECK_EQUAL(profile_rows(alone, "roles"), roles > 1 ? roles : 0);
        for (int role = 0; role < roles && roles > 1; role++) {
            struct rs_ranges ranks = {0};
            for (int rank = 0; rank < job.size; rank++)
                if (job.role_of[rank] == role)
                    rs_ranges_add(&ranks, rank, rank);
            char *text = rs_ranges_text(&ranks, 0);
            CHECK_TEXT(profile_text(alone, "roles", "ranks", (size_t)role), text);
            free(text);
            rs_ranges_free(&ranks);
        }
        if (job.size > 128 && seed < SEEDS / 2) {
            struct profile *spread = merge_by(3 + seed % 3);
            CHECK(profiles_are_alike(alone, spread));
            profile_close(spread);
        }
        profile_close(alone);
        for (int rank = 0; rank < job.size; rank++)
            free(job.records[rank]);
    }
}

/* An argument is the number of random jobs. */
int main(int argc, char **argv)
{
    cast_seed(1);
    test_between_roles();
    test_within_a_role();
    test_managers_and_servers();
    test_a_manager_needs_a_cpu_only_while_workers_wait();
    test_what_is_no_role();
    test_ranks_that_all_differ_have_no_roles();
    test_random_jobs_get_their_true_roles_on_any_nodes(
        argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : SEEDS);
    return 0;
}
