import gym

NEW = gym.__version__ >= "0.26"
env = gym.make("CartPole-v1")
if NEW:
    obs, _ = env.reset(seed=0)
else:
    env.seed(0)
    obs = env.reset()
print(obs.shape)
if NEW:
    obs, r, term, trunc, info = env.step(0)
    done = term or trunc
else:
    obs, r, done, info = env.step(0)
print(done)
