// A team is the work-group that serves one cloud: a single work-item on a CPU, and many on a GPU.
//
// MAX_TEAM: the largest work-group.

#if MAX_TEAM == 1
#define TEAM 1u
#define MEMBER 0u
#define meet()
#else
#define TEAM ((uint)get_local_size(0))
#define MEMBER ((uint)get_local_id(0))
#define meet() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif
