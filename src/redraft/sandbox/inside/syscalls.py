"""Lists system calls by what the filter does with them, as name:x86-64:arm64, with "-" for none."""

from __future__ import annotations

# Each machine's column below, and its audit number.
MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}


def _table(text: str) -> dict[str, list[str]]:
    return {name: numbers for name, *numbers in (entry.split(":") for entry in text.split())}


ALLOWED = _table("""
    read:0:63 write:1:64 readv:19:65 writev:20:66 pread64:17:67 pwrite64:18:68 preadv:295:69 pwritev:296:70
    preadv2:327:286 pwritev2:328:287 open:2:- openat:257:56 creat:85:- close:3:57 close_range:436:436
    lseek:8:62 dup:32:23 dup2:33:- dup3:292:24 pipe:22:- pipe2:293:59 sendfile:40:71 copy_file_range:326:285

    stat:4:- fstat:5:80 lstat:6:- newfstatat:262:79 statx:332:291 statfs:137:43 fstatfs:138:44 access:21:-
    faccessat:269:48 faccessat2:439:439 readlink:89:- readlinkat:267:78 getdents:78:- getdents64:217:61
    getcwd:79:17 chdir:80:49 fchdir:81:50 mkdir:83:- mkdirat:258:34 rmdir:84:- unlink:87:- unlinkat:263:35
    rename:82:- renameat:264:38 renameat2:316:276 link:86:- linkat:265:37 symlink:88:- symlinkat:266:36
    umask:95:166 truncate:76:45 ftruncate:77:46 fsync:74:82 fdatasync:75:83 flock:73:32 fadvise64:221:223

    brk:12:214 mmap:9:222 munmap:11:215 mremap:25:216 mprotect:10:226 madvise:28:233 msync:26:227
    mincore:27:232 membarrier:324:283

    futex:202:98 set_robust_list:273:99 set_tid_address:218:96 rseq:334:293 arch_prctl:158:-
    sched_yield:24:124 sched_getaffinity:204:123 sched_getparam:143:121 sched_getscheduler:145:120
    sched_get_priority_max:146:125 sched_get_priority_min:147:126 getcpu:309:168 exit:60:93
    exit_group:231:94 wait4:61:260 waitid:247:95 restart_syscall:219:128

    rt_sigaction:13:134 rt_sigprocmask:14:135 rt_sigreturn:15:139 rt_sigpending:127:136
    rt_sigtimedwait:128:137 rt_sigsuspend:130:133 sigaltstack:131:132 pause:34:- alarm:37:- getitimer:36:102
    setitimer:38:103

    clock_gettime:228:113 clock_getres:229:114 clock_nanosleep:230:115 nanosleep:35:101 gettimeofday:96:169
    time:201:- times:100:153 timerfd_create:283:85 timerfd_settime:286:86 timerfd_gettime:287:87

    poll:7:- ppoll:271:73 select:23:- pselect6:270:72 epoll_create:213:- epoll_create1:291:20
    epoll_ctl:233:21 epoll_wait:232:- epoll_pwait:281:22 epoll_pwait2:441:441 eventfd:284:- eventfd2:290:19

    sendto:44:206 recvfrom:45:207 recvmsg:47:212 shutdown:48:210 getsockname:51:204 getpeername:52:205
    getsockopt:55:209

    getpid:39:172 getppid:110:173 gettid:186:178 getuid:102:174 geteuid:107:175 getgid:104:176
    getegid:108:177 getgroups:115:158 getresuid:118:148 getresgid:120:150 getpgrp:111:- getpriority:140:141
    getrlimit:97:163 setrlimit:160:164 getrusage:98:165 getrandom:318:278 uname:63:160 sysinfo:99:179
""")
DENIED = _table("""
    socket:41:198 connect:42:203 bind:49:200 listen:50:201 sendmsg:46:211 fork:57:- vfork:58:- execve:59:221
    execveat:322:281 setsid:112:157 setpgid:109:154 ptrace:101:117 unshare:272:97 chown:92:- fchown:93:55
    lchown:94:- fchownat:260:54 mknod:133:- mknodat:259:33 capset:126:91
""")
IGNORED = _table("""
    chmod:90:- fchmod:91:52 fchmodat:268:53 fchmodat2:452:452 utime:132:- utimes:235:- futimesat:261:-
    utimensat:280:88
""")
UNSUPPORTED = _table("""
    fallocate:285:47 setxattr:188:5 lsetxattr:189:6 fsetxattr:190:7 getxattr:191:8 lgetxattr:192:9
    fgetxattr:193:10 listxattr:194:11 llistxattr:195:12 flistxattr:196:13
""")
CONDITIONAL = _table("""
    clone:56:220 kill:62:129 tkill:200:130 tgkill:234:131 prlimit64:302:261 sched_setaffinity:203:122
    ioctl:16:29 fcntl:72:25 prctl:157:167 socketpair:53:199
""")
# What compilers and runtimes need besides, for a command that may start programs.
PROGRAMS = _table("""
    fork:57:- vfork:58:- execve:59:221 execveat:322:281 setsid:112:157 setpgid:109:154 getpgid:121:155
    getsid:124:156 tkill:200:130 tgkill:234:131 pidfd_open:434:434 pidfd_send_signal:424:424 prctl:157:167
    setuid:105:146 setgid:106:144 setreuid:113:145 setregid:114:143 setresuid:117:147 setresgid:119:149
    capget:125:90 sched_getattr:315:275 sendmsg:46:211 setsockopt:54:208 mknod:133:- mknodat:259:33
    splice:275:76 tee:276:77 readahead:187:213 memfd_create:319:279 mlock:149:228 munlock:150:229
    mbind:237:235 get_mempolicy:239:236 set_mempolicy:238:237 inotify_init:253:- inotify_init1:294:26
    inotify_add_watch:254:27 inotify_rm_watch:255:28 timer_create:222:107 timer_settime:223:110
    timer_gettime:224:108 timer_delete:226:111 signalfd4:289:74
""")
# A command may confine its own children further. None of these can give back what it has lost.
CONFINING = _table("""
    landlock_create_ruleset:444:444 landlock_add_rule:445:445 landlock_restrict_self:446:446 capset:126:91
""")
MODES = ("chmod", "fchmod", "fchmodat", "fchmodat2")
ALL = {**ALLOWED, **DENIED, **IGNORED, **UNSUPPORTED, **CONDITIONAL, **PROGRAMS, **CONFINING}
ALL |= _table("seccomp:317:277")


def number(name: str, machine: str) -> int:
    """Gives a system call's number, which is negative if the machine has no such call."""
    text = ALL[name][MACHINES[machine][0]]
    return -1 if text == "-" else int(text)
