"""Two hosts on one machine, and a Slurm on them.

Each has its own network, name, processes, /dev/shm and /run, and they share all other files. They
can reach only each other. Every mount, and so every name that `ip netns` gives, is in a private
mount namespace. A host lasts until its first process reads the end of its input, so nothing
outlives the test, however that ends.
"""

import subprocess
import time

from lab import Lab

ADDRESSES = {"n1": "10.99.0.1", "n2": "10.99.0.2"}

NETWORK = f"""
mount -t tmpfs none /run
mount --bind hosts /etc/hosts
ip netns add n1
ip netns add n2
ip link add eth0 netns n1 type veth peer name eth0 netns n2
ip -n n1 address add {ADDRESSES["n1"]}/24 dev eth0
ip -n n2 address add {ADDRESSES["n2"]}/24 dev eth0
for host in n1 n2; do
    ip -n $host link set lo up
    ip -n $host link set eth0 up
done
echo ready
exec cat
"""

# Runs each line that is written to the pipe HOST.in, with a login's bare environment.
HOST = """
hostname $0
mount -t tmpfs none /run
mount -t tmpfs none /dev/shm
mkfifo $0.in
while read -r line; do sh -c "$line" </dev/null & done <>$0.in >$0.log 2>&1 &
echo ready
cat
"""

# Stands in for ssh.
REMOTE_SHELL = """#!/bin/sh
host=$1
shift
printf '%s\\n' "$*" >"${0%/*}/$host.in"
"""

SLURM = """
ClusterName=test
SlurmctldHost=n1
SlurmUser=root
AuthInfo=socket={folder}/munge
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
TmpFS=/dev/shm
MailProg=/bin/true
MpiDefault=pmix
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
KillWait=5
NodeName=n[1-2] CPUs=2
PartitionName=all Nodes=ALL Default=YES
"""


def namespaces_are_allowed():
    trial = "mount -t tmpfs none /run && ip netns add trial && ip link add type veth"
    command = f"unshare --mount --net --uts --ipc --pid --fork sh -c '{trial}'"
    return subprocess.run(command, shell=True, capture_output=True, timeout=60).returncode == 0


def wait_until(condition, seconds=60):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "timed out"
        time.sleep(0.1)


class Cluster(Lab):
    """A lab whose commands run on the host n1. `system` is the folder of the hosts' own files."""

    def __init__(self, folder, binaries, system):
        super().__init__(folder, binaries)
        self.system = system
        self.holders = {}
        self.variables = {
            "TMPDIR": "/dev/shm",
            "SLURM_CONF": system / "slurm.conf",
            "OMPI_MCA_btl": "self,sm,tcp",
            "PRTE_MCA_plm_ssh_agent": system / "remote",
            "PRTE_MCA_hwloc_default_binding_policy": "none",
        }

    def hold(self, name, command):
        login = {"PATH": self.environment()["PATH"], "HOME": self.system, "TMPDIR": "/dev/shm"}
        self.holders[name] = holder = subprocess.Popen(
            command, cwd=self.system, env=login, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert holder.stdout.readline() == b"ready\n"

    def boot(self):
        hosts = {"localhost": "127.0.0.1"} | ADDRESSES
        (self.system / "hosts").write_text("".join(f"{hosts[name]} {name}\n" for name in hosts))
        (self.system / "remote").write_text(REMOTE_SHELL)
        (self.system / "remote").chmod(0o755)
        self.hold("network", ["unshare", "--mount", "--net", "sh", "-ec", NETWORK])
        enter = ["nsenter", f"--target={self.holders['network'].pid}", "--mount", "--wd"]
        own = ["unshare", "--uts", "--ipc", "--pid", "--fork", "--mount-proc"]
        for host in ADDRESSES:
            self.hold(host, [*enter, "ip", "netns", "exec", host, *own, "sh", "-ec", HOST, host])

    def switch_off(self, *names):
        """The kernel ends all of a host's processes with its first."""
        for name in names:
            self.holders.pop(name).communicate(timeout=60)

    def enter(self, host):
        holder = f"/proc/{self.holders[host].pid}/ns"
        spaces = [f"--{kind}={holder}/{kind}" for kind in ("net", "uts", "ipc")]
        return ["nsenter", *spaces, f"--mount={holder}/mnt", f"--pid={holder}/pid_for_children"]

    def start(self, command, env=None, cwd=None):
        enter = [*self.enter("n1"), "env", f"--chdir={cwd or self.folder}"]
        return super().start([*enter, *command], self.variables | (env or {}))

    def programs(self):
        """The names of all processes on the hosts."""
        script = "cat /proc/[0-9]*/comm"
        return [
            name
            for host in ADDRESSES
            for name in subprocess.run(
                [*self.enter(host), "sh", "-c", script], capture_output=True, text=True, timeout=60
            ).stdout.split()
        ]

    def start_daemon(self, host, line):
        subprocess.run([self.system / "remote", host, line], check=True, timeout=60)

    def start_slurm(self):
        folder = self.system
        (folder / "slurm.conf").write_text(SLURM.format(folder=folder))
        # The other version would ask systemd for a scope. This one is loaded and never used.
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        subprocess.run(["mungekey", "--create", f"--keyfile={folder}/key"], check=True, timeout=60)
        files = "--socket=munge --key-file=key --pid-file=munge.pid --seed-file=seed"
        self.start_daemon("n1", f"munged --foreground --force {files}")
        wait_until((folder / "munge.pid").exists)
        self.start_daemon("n1", f"slurmctld -D -f {folder}/slurm.conf")
        wait_until(lambda: self.native(["scontrol", "ping"]).stdout.endswith("UP\n"))
        for host in ADDRESSES:
            self.start_daemon(host, f"slurmd -D -f {folder}/slurm.conf")
        wait_until(lambda: self.native(["sinfo", "-ho", "%D %t"]).stdout == "2 idle\n")
