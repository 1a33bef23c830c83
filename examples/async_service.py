"""Runs the playbooks that are named on its command line, two at a time, with progress. Ctrl-C cancels them all."""

from __future__ import annotations

import asyncio
import signal
import sys

import lateconf


async def deploy(playbook: str, slots: asyncio.Semaphore) -> str:
    inventory = {"all": {"hosts": {"localhost": {"ansible_connection": "local"}}}}
    # Leaving `async with`, as a cancelled task does, ends the job and waits for its clean-up.
    async with slots, lateconf.start_playbook(lateconf.load(), playbook, inventory=inventory, timeout=600) as job:
        async for event in job.events():
            if event.host is not None:
                print(f"{playbook}: {event.name} {event.host} {event.task}", flush=True)
        return (await job).status


async def main(playbooks: list[str]) -> None:
    slots = asyncio.Semaphore(2)
    tasks = [asyncio.create_task(deploy(playbook, slots)) for playbook in playbooks]
    asyncio.get_running_loop().add_signal_handler(signal.SIGINT, lambda: [task.cancel() for task in tasks])
    await asyncio.gather(*tasks, return_exceptions=True)
    for playbook, task in zip(playbooks, tasks):
        print(f"{playbook}: {'canceled' if task.cancelled() else task.result()}")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
