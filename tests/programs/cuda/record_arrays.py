import numpy as np
from numba import cuda, from_dtype, njit

particle = np.dtype([("alive", np.bool_), ("mass", "f8"), ("position", np.float32, (3,))], align=True)
print(particle.itemsize, particle.names)


@cuda.jit(device=True)
def push(p, distance):
    for axis in range(3):
        p.position[axis] += distance * axis


@cuda.jit
def step(particles):
    p = particles[cuda.grid(1)]
    if p.alive:
        push(p, 1 / p["mass"])
    else:
        p.mass = 0


@cuda.jit
def reverse(particles, out):
    staged = cuda.shared.array(4, particle)
    i = cuda.threadIdx.x
    staged[i] = particles[i]
    cuda.syncthreads()
    out[i] = staged[3 - i]


particles = np.zeros(4, particle)
particles["alive"] = np.array([True, True, False, True])
particles["mass"] = np.arange(1.0, 5.0)
particles[3] = (True, 8, (1, 1, 1))
step[1, 4](particles)
print(particles["mass"], particles["position"].tolist())

# Nothing writes the padding, which must draw no report.
out = cuda.device_array(4, particle)
reverse[1, 4](cuda.to_device(particles), out)
print(out.copy_to_host()["mass"], out[0]["position"], out["alive"].copy_to_host())


@cuda.jit((from_dtype(particle),))
def revive(p):
    p.alive = True


revive[1, 1](particles[2])
print(particles["alive"], particles[::-2].copy()["mass"])


@njit
def total_mass(particles):
    return particles.mass.sum() + particles[0].mass


print(total_mass(particles))
pairs = np.array([(1, 2.5), (3, 4.5)], np.dtype([("n", "i4"), ("x", "f4")]))
for pair in pairs:
    print(pair[0], pair["x"], len(pair))
print(particles[particles["mass"] > 1]["mass"], particles[np.array([3, 0])]["mass"])
