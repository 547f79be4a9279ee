from gym.envs.registration import register

for size in range(150):
    for bits in range(200):
        register(id=f"Shop-{size}x{bits}-v0", entry_point="shop.env:Shop", kwargs={"bits": bits})
