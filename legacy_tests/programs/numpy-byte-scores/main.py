import numpy as np

ram = np.array([200, 9], dtype=np.uint8)
weights = np.full(3, 0.1, np.float32)
base = 10

print("decimal", (ram[0] >> 4) * 100 + (ram[0] & 15), ram[0] << 8 | ram[1], ram[0] % 256)
print("distance", ram[1] // 16 - ram[0] // 16, ram[0] + ram[0] + 1)

score = ram[0] * base
score = score + ram[1]
print("score", score, score.dtype, (weights * score).dtype, (weights * (score / 3)).dtype)

checksum = 0
for byte in ram:
    checksum += byte
    checksum += byte
lives = ram[0]
lives += 100
stored = np.zeros(1, np.uint8)
stored[0] = ram[0] + 100
print("updates", checksum, lives, stored[0])

total = 0.0
for reward in weights:
    total += 0.99 * reward
print("total", "%.12f" % (total + weights[0]), total.dtype, (weights * total).dtype)
print("scaled", (np.sqrt(2.0) * weights * np.log(3)).dtype, np.issubdtype(weights.dtype, np.float))
