/* Transfers through an event set, and what the set says of them. Tests find a call's line by the
 * comment at its end. */
#include "../scenario.h"

static hid_t dataset, events;
static const int values[4] = {1, 2, 3, 4};

static void wait_for_events(void)
{
    size_t pending, left, failures;
    hbool_t failed;

    H5ESget_count(events, &pending);
    REQUIRE(H5ESwait(events, H5ES_WAIT_FOREVER, &left, &failed) >= 0);
    H5ESget_err_count(events, &failures);
    printf("pending %zu, failed %zu\n", pending, failures);
    if (!failed)
        return;
    H5ES_err_info_t info;
    REQUIRE(H5ESget_err_info(events, 1, &info, &failures) >= 0);
    printf("%s at line %u\n", info.api_name, info.app_line_num);
    H5Eprint2(info.err_stack_id, stdout);
    H5ESfree_err_info(1, &info);
}

static void correct(void)
{
    const hid_t type = H5T_NATIVE_INT, all = H5S_ALL;
    int back[4] = {0};

    REQUIRE(H5Dwrite_async(dataset, type, all, all, H5P_DEFAULT, values, events) >= 0); /* put */
    wait_for_events();
    REQUIRE(H5Dread(dataset, type, all, all, H5P_DEFAULT, back) >= 0); /* get */
    REQUIRE(memcmp(back, values, sizeof back) == 0);
}

static void overrun(void)
{
    hid_t type = H5T_NATIVE_INT, from = select_range(4, 0, 4), to = select_range(8, 2, 4);
    int back[4];

    count_into(dataset, 10);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    herr_t status = H5Dwrite_async(dataset, type, from, to, H5P_DEFAULT, values, events); /* bad */
    CLOSE(from, to);
    printf("returned %d\n", status);
    wait_for_events();
    REQUIRE(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, back) >= 0);
    REQUIRE(back[2] == 12 && back[3] == 13);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(correct), SCENARIO(overrun)};
    hid_t file = create_file("events.h5", H5P_DEFAULT);

    dataset = create_dataset(file, "data", H5T_NATIVE_INT, H5D_CONTIGUOUS, 1, SIZES(4));
    events = H5EScreate();
    int status = run_scenario(scenarios, LENGTH(scenarios), argc > 1 ? argv[1] : NULL);
    H5ESclose(events);
    CLOSE(dataset, file);
    return status;
}
