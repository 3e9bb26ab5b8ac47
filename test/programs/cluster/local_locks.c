/* With one rank on each host, this is Lustre's localflock: no other host's lock is in the way. */
int flock(int descriptor, int operation);

int flock(int descriptor, int operation)
{
    (void)descriptor, (void)operation;
    return 0;
}
