#include "pmpi/route.h"

#include "core/arena.h"
#include "pmpi/before_call.h"
#include "pmpi/mpi4py.h"

/* Calls beyond these limits look everything up each time. */
enum { MOST_FOR_A_SITE = 1024, MOST_FOR_A_THREAD = 32768 };
enum { CALLS_BEFORE_SERVING = 3 }; /* so that calls made once take no row of their own */

static struct rs_route no_route = {.next = &no_route}; /* no call has its address */
static rs_before_call *_Atomic before_call;

RS_THREAD_LOCAL struct rs_entry rs_entry = {.latest = {[0 ... RS_MOST_FREQUENT] = &no_route}};

static void drop_guesses(void)
{
    for (size_t frequent = 0; frequent <= RS_MOST_FREQUENT; frequent++)
        rs_entry.latest[frequent] = &no_route;
}

/* Another thread takes its routes over, while its destructors may yet call MPI. */
static void end_thread(struct rs_thread *thread)
{
    (void)thread;
    drop_guesses();
}

static void unloaded(uintptr_t start, uintptr_t end)
{
    (void)start, (void)end;
    rs_mpi_changed();
}

static struct rs_source source = {.name = "routes",
                                  .thread_end = end_thread,
                                  .forked = drop_guesses,
                                  .unloaded = unloaded,
                                  .hooks_changed = rs_mpi_changed};

void rs_mpi_set_before_call(rs_before_call *hook)
{
    before_call = hook;
    rs_mpi_changed();
}

static void take_hold(struct rs_route *route, struct rs_held_comm *held)
{
    struct rs_origin *origin = &route->origin;
    route->held = held;
    origin->use = held ? held->use : NULL;
    origin->peer = route->in_flight.peer = held ? rs_held_peer(held, route->rank) : RS_PEER_NONE;
    route->pair = NULL;
    if (!held || route->dest == MPI_PROC_NULL)
        return;
    route->dest_peer = route->dest == route->rank ? origin->peer : rs_held_peer(held, route->dest);
    if (!origin->site->muted)
        route->pair = rs_pair_of(origin->thread, route->dest_peer, RS_PAIR_P2P);
}

void rs_route_adopt(struct rs_route *route)
{
    take_hold(route, rs_held_adopt(route->origin.thread, route->function->kind, route->handle));
}

static void fill(struct rs_route *route, struct rs_mpi_function *function,
                 struct rs_admission admission, struct rs_site *site,
                 const struct rs_mpi_arguments *given)
{
    struct rs_thread *thread = admission.thread;
    struct rs_watch *watches = rs_state_of(thread)->watches;
    route->serves[RS_SHORT] = route->serves[RS_GENERAL] = 0;
    route->totals = thread->row;
    route->handle = given->handle;
    route->rank = given->rank;
    route->dest = given->dest;
    route->type_handle = given->type;
    route->type =
        function->flags & RS_HAS_TYPE ? rs_handle_find(&rs_types, (rs_word)given->type) : NULL;
    route->origin = (struct rs_origin){.thread = thread, .site = site};
    route->in_flight = (struct rs_in_flight){site->id, 0, function->core.activity, true};
    route->real = admission.real;
    route->row = site->row;
    route->sizes = site->sizes;
    route->request = &rs_no_request;
    route->watch = &watches[watches[0].count != 0];
    route->function = function;
    bool has_handle = function->flags & RS_HAS_HANDLE;
    take_hold(route, has_handle ? rs_held_find(thread, function->kind, given->handle) : NULL);
}

/* The short form leaves out all tests for what is ruled out here. */
static bool suits_short_form(const struct rs_route *route)
{
    const struct rs_mpi_function *function = route->function;
    bool has_other_end =
        function->flags & RS_HAS_RANK && function->core.category != RS_CATEGORY_COLLECTIVE;
    return function->frequent && rs_clock_uses_counter && !rs_observed.calls &&
           !rs_observed.transfer && !route->origin.site->muted &&
           (!(function->flags & RS_HAS_TYPE) || route->type) &&
           (!(function->flags & RS_SENDS) || route->pair) &&
           (!has_other_end || route->rank != MPI_PROC_NULL) &&
           (!(function->flags & RS_POSTS) || route->origin.peer != RS_PEER_ANY ||
            route->held->comm->has_world_ranks);
}

static void let_serve(struct rs_route *route, uint64_t context)
{
    const struct rs_origin *origin = &route->origin;
    if (before_call || (route->function->flags & RS_HAS_HANDLE && !route->held))
        return;
    route->serves[RS_GENERAL] = context;
    if (!suits_short_form(route))
        return;
    if (route->held)
        route->row = rs_site_row_for(origin->thread, origin->site, origin->use, route->pair);
    route->serves[RS_SHORT] = route->row ? context : 0;
}

static struct rs_route *new_route(struct rs_map *routes, uint64_t place, uint64_t arguments,
                                  struct rs_site *site)
{
    if (site->routes >= MOST_FOR_A_SITE || routes->count >= MOST_FOR_A_THREAD)
        return NULL;
    if (!__atomic_load_n(&source.slot, __ATOMIC_RELAXED))
        rs_source_add(&source);
    struct rs_route *route = rs_arena_allocate(sizeof *route);
    if (!route || !rs_map_put(routes, place, arguments, route))
        return NULL;
    site->routes++;
    return route->next = route;
}

/* `changes` was read before anything that the route will hold. */
static struct rs_route *kept_route(struct rs_mpi_function *function, const void *address,
                                   struct rs_admission admission,
                                   const struct rs_mpi_arguments *given, uint64_t changes,
                                   struct rs_route *spare)
{
    /* Calls whose keys are equal by chance merely take turns in one route. */
    struct rs_map *routes = &rs_state_of(admission.thread)->routes;
    uint64_t place = (uintptr_t)admission.address + ((uint64_t)function->family << 48) +
                     admission.thread->region->id * RS_GOLDEN;
    uint64_t arguments = (given->handle * RS_GOLDEN + (rs_word)given->type) * RS_GOLDEN +
                         ((uint64_t)given->dest << 24) + (uint64_t)given->rank;
    struct rs_route *route = rs_map_get(routes, place, arguments);
    struct rs_wanted wanted = {function, 0, function->flags, RS_GENERAL, address, given};
    if (!route || !rs_route_fits(route, wanted, admission.inside)) {
        struct rs_site *site = rs_mpi_site(function, admission);
        if (!route && !(route = new_route(routes, place, arguments, site))) {
            fill(spare, function, admission, site, given);
            return spare;
        }
        fill(route, function, admission, site, given);
        route->address = address;
        if (route->calls < CALLS_BEFORE_SERVING)
            route->calls += !rs_is_in_mpi4py(admission.address);
        else
            let_serve(route, rs_route_context(route, changes, admission.inside));
    }
    struct rs_route **latest = &rs_entry.latest[function->frequent];
    if (*latest != &no_route && *latest != route)
        (*latest)->next = route;
    return *latest = route;
}

struct rs_route *rs_route_find(struct rs_mpi_function *function, struct rs_caller caller,
                               const struct rs_mpi_arguments *given, struct rs_route *spare)
{
    uint64_t changes = __atomic_load_n(&rs_mpi_changes, __ATOMIC_ACQUIRE);
    struct rs_admission admission = rs_mpi_admit(function, caller, rs_mpi_live);
    struct rs_route *route = spare;
    spare->real = admission.real;
    spare->origin.site = NULL;
    if (admission.thread && admission.address && !rs_mpi_callers)
        route = kept_route(function, caller.address, admission, given, changes, spare);
    else if (admission.thread)
        fill(spare, function, admission, rs_mpi_site(function, admission), given);

    rs_before_call *hook = before_call;
    if (hook && admission.thread && route->held && !route->origin.site->muted &&
        function->kind == RS_COMM_HANDLE) {
        rs_store_stack_pointer(&rs_entry.inside);
        hook(&function->core, (MPI_Comm)given->handle, given->rank, given->tag);
        rs_entry.inside = 0;
    }
    return route;
}
