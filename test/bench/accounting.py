"""How much of the time that a program measures around its HDF5 calls is in the report's `calls`."""

from measuring import workbench

with workbench() as lab:
    program = lab.compile("programs/time_spent.c", "-O2")
    print(f"{'mostly':10}{'native':>10}{'measured':>10}{'calls':>10}{'share':>8}")
    for kind, count in [("closes", 100), ("creates", 30_000), ("flushes", 2000)]:
        native = float(lab.native([program, kind, count]).stdout)
        outcome = lab.run([program, kind, count])
        measured = float(outcome.stdout)
        counted = sum(call["seconds"] for call in outcome.report["calls"])
        print(f"{kind:10}{native:10.3f}{measured:10.3f}{counted:10.3f}{counted / measured:8.0%}")
