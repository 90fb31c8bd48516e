// SPDX-License-Identifier: GPL-2.0-only
#include "os/cpu_threads.h"

#include <pthread.h>
#include <semaphore.h>

struct cpu_thread {
	pthread_t id;
	sem_t started, done;
	int (*work)(void *ctx); /* NULL ends the thread */
	void *ctx;
	int result;
};

static void wait_for(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		;
}

static void *serve(void *ctx)
{
	struct cpu_thread *thread = ctx;

	for (;;) {
		wait_for(&thread->started);
		if (!thread->work)
			return NULL;
		thread->result = thread->work(thread->ctx);
		sem_post(&thread->done);
	}
}

static int create(struct cpu_thread **result, u32 cpu)
{
	__free struct cpu_thread *thread = xcalloc(1, sizeof(*thread));
	size_t size = CPU_ALLOC_SIZE(cpu + 1);
	__free cpu_set_t *set = xcalloc(1, size);
	pthread_attr_t attr;
	int err;

	sem_init(&thread->started, 0, 0);
	sem_init(&thread->done, 0, 0);
	CPU_SET_S(cpu, size, set);
	pthread_attr_init(&attr);
	pthread_attr_setaffinity_np(&attr, size, set);
	err = pthread_create(&thread->id, &attr, serve, thread);
	pthread_attr_destroy(&attr);
	if (!err)
		*result = take_ptr(thread);
	return -err;
}

int cpu_threads__start(struct cpu_threads *threads, u32 cpu, int (*work)(void *ctx), void *ctx)
{
	struct cpu_thread **thread = vec__extend_to(&threads->by_cpu, cpu);
	int err = *thread ? 0 : create(thread, cpu);

	if (err)
		return err;
	(*thread)->work = work;
	(*thread)->ctx = ctx;
	sem_post(&(*thread)->started);
	return 0;
}

int cpu_threads__wait(struct cpu_threads *threads, u32 cpu)
{
	struct cpu_thread *thread = threads->by_cpu.items[cpu];

	wait_for(&thread->done);
	return thread->result;
}

void cpu_threads__exit(struct cpu_threads *threads)
{
	for (size_t cpu = 0; cpu < threads->by_cpu.nr; cpu++) {
		struct cpu_thread *thread = threads->by_cpu.items[cpu];

		if (!thread)
			continue;
		cpu_threads__start(threads, cpu, NULL, NULL);
		pthread_join(thread->id, NULL);
		free(thread);
	}
	vec__free(&threads->by_cpu);
}
