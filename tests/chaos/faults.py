"""What is done to the processes, to Redis and to the provider, one fault after another."""

import asyncio
import signal
import time

from jobs.storage.leases import LEASE_SECONDS
from tests.deployment import full_disk, full_memory
from tests.standins.loopback import until


class Faults:
    """A condition lasts `seconds`, and `/healthz` has to name it."""

    def __init__(self, moot, redis, distance, models, draws, seconds):
        self.moot, self.redis, self.distance, self.models = moot, redis, distance, models
        self.draws, self.seconds = draws, seconds
        self.takeovers, self.thaws, self.done = [], [], 0

    async def start_front_end(self):
        self.serve = await self.moot.serve()

    async def start_workers(self):
        self.workers = await asyncio.gather(self.moot.worker(), self.moot.worker())

    async def cycle(self):
        faults = [
            self.kill_worker,
            self.freeze_worker,
            self.stop_worker,
            self.kill_front_end,
            self.freeze_front_end,
            self.kill_redis,
            self.fill_disk,
            self.fill_memory,
            self.move_redis_away,
            self.take_provider_down,
        ]
        for fault in self.draws.sample(faults, len(faults)):
            await asyncio.sleep(self.draws.uniform(1, 3))
            await fault()
            self.done += 1

    async def kill_worker(self):
        await self.moot.stop(self._take_worker())
        taking_over = asyncio.create_task(self._time_takeover())
        self.workers.append(await self.moot.worker())
        await taking_over

    async def freeze_worker(self):
        (worker := self.draws.choice(self.workers)).send_signal(signal.SIGSTOP)
        await asyncio.gather(self._time_takeover(), asyncio.sleep(LEASE_SECONDS + 2))
        worker.send_signal(signal.SIGCONT)
        self.thaws.append(time.time())

    async def stop_worker(self):
        assert await asyncio.wait_for(self.moot.stop(self._take_worker(), signal.SIGTERM), 30) == 0
        self.workers.append(await self.moot.worker())

    async def kill_front_end(self):
        await self.moot.stop(self.serve)
        self.serve = await self.moot.serve()

    async def freeze_front_end(self):
        self.serve.send_signal(signal.SIGSTOP)
        await asyncio.sleep(4)
        self.serve.send_signal(signal.SIGCONT)

    async def kill_redis(self):
        await self.redis.kill()
        await asyncio.sleep(2)
        await self.redis.start()

    async def fill_disk(self):
        async with full_disk(self.redis.client):
            await asyncio.gather(self._health_names("disk_full"), asyncio.sleep(self.seconds))
        await until(self.moot.health)

    async def fill_memory(self):
        async with full_memory(self.redis.client):
            await asyncio.gather(self._health_names("memory_full"), asyncio.sleep(self.seconds))

    async def move_redis_away(self):
        self.distance.seconds = 0.02
        await asyncio.gather(self._health_names("redis_distant"), asyncio.sleep(self.seconds))
        self.distance.seconds = 0

    async def take_provider_down(self):
        outage = self.models.rule(lambda call: call.model == "gpt-test", status=529, headers={"Retry-After": "4"})
        await asyncio.sleep(self.seconds)
        if outage.hits:
            await self._health_names("provider_down")
        self.models.rules.remove(outage)

    async def _health_names(self, problem):
        async def is_named():
            return problem in await self.moot.problems()

        await until(is_named, explain=lambda: problem, pause=0.5)

    def _take_worker(self):
        return self.workers.pop(self.draws.randrange(len(self.workers)))

    async def _time_takeover(self):
        """Until every lease that stands now has been given up, taken over, or renewed by a live holder."""
        began, client = time.time(), self.redis.client
        leases = {
            (key, name.partition(":")[2], token)
            for key in await client.keys("moot:*:meta")
            for name, token in (await client.hgetall(key)).items()
            if name.startswith("owner:")
        }

        async def all_moved_on():
            for key, purpose, token in list(leases):
                owner, expiry = await client.hmget(key, f"owner:{purpose}", f"until:{purpose}")
                if owner != token or float(expiry) > began + LEASE_SECONDS + 0.2:
                    leases.remove((key, purpose, token))
            return not leases or await asyncio.sleep(0.1)

        await until(all_moved_on, 60, lambda: leases)
        self.takeovers.append(time.time() - began)
