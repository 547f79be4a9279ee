"""Random numbers, and `torch.distributions`."""


@case("draws")
def uniform():
    torch.manual_seed(1)
    see("rand", torch.rand(3))
    see("many", torch.rand(40))
    see("doubles", torch.rand(3, dtype=torch.float64))
    see("uniform_", torch.empty(3).uniform_(-1, 1))
    see("randint", torch.randint(10, (5,)))
    see("randperm", torch.randperm(8))
    see("random_", torch.empty(3).random_(5))


@case("draws")
def normal():
    torch.manual_seed(1)
    see("randn", torch.randn(3))
    see("many", torch.randn(40))
    see("normal", torch.normal(floats(3), torch.ones(3)))
    see("Normal", torch.distributions.Normal(floats(3), torch.ones(3)).sample())
    see("reparametrized", torch.distributions.Normal(floats(3), torch.ones(3)).rsample())
    see("MultivariateNormal", torch.distributions.MultivariateNormal(floats(2), torch.eye(2)).sample())


@case("draws")
def choices():
    torch.manual_seed(1)
    probs = floats(8, 4).softmax(1)
    see("multinomial", probs.multinomial(1))
    see("with replacement", torch.multinomial(probs, 3, True))
    see("without replacement", torch.multinomial(probs, 3))
    see("Categorical", torch.distributions.Categorical(probs).sample())
    see("several", torch.distributions.Categorical(probs).sample((2,)))
    see("OneHotCategorical", torch.distributions.OneHotCategorical(probs).sample())


@case("draws")
def others():
    import torch.utils.data

    torch.manual_seed(1)
    see("bernoulli", torch.bernoulli(torch.ones(8) / 2))
    see("Bernoulli", torch.distributions.Bernoulli(torch.ones(8) / 2).sample())
    see("dropout", nn.functional.dropout(torch.ones(8)))
    see("exponential", torch.empty(3).exponential_())
    see("gumbel_softmax", nn.functional.gumbel_softmax(floats(2, 3)))
    see("Beta", torch.distributions.Beta(torch.ones(3) * 2, torch.ones(3)).sample())
    see("Dirichlet", torch.distributions.Dirichlet(torch.ones(3)).sample())
    see("Uniform", torch.distributions.Uniform(0.0, 1.0).sample((3,)))
    see("RandomSampler", list(torch.utils.data.RandomSampler(range(8))))
    see("SubsetRandomSampler", list(torch.utils.data.SubsetRandomSampler(range(8))))
    see("DataLoader", list(torch.utils.data.DataLoader(list(range(8)), batch_size=4, shuffle=True)))


@case("distributions")
def densities():
    normal = torch.distributions.Normal(floats(3), torch.ones(3) / 2)
    choice = torch.distributions.Categorical(logits=floats(2, 3))
    see("Normal", [normal.log_prob(torch.ones(3)), normal.entropy(), normal.cdf(torch.ones(3))])
    see("Categorical", [choice.log_prob(torch.LongTensor([0, 2])), choice.entropy(), choice.probs])
    see("Independent", torch.distributions.Independent(normal, 1).log_prob(torch.ones(3)))
    see("MultivariateNormal", torch.distributions.MultivariateNormal(floats(2), torch.eye(2)).log_prob(torch.ones(2)))
    see("Bernoulli", torch.distributions.Bernoulli(logits=floats(3)).log_prob(torch.ones(3)))
    see("kl", [torch.distributions.kl_divergence(normal, normal), torch.distributions.kl_divergence(choice, choice)])
    see("unnormalized", torch.distributions.Categorical(torch.tensor([1.0, 3.0])).probs)
    see("masked", torch.distributions.Categorical(logits=torch.tensor([0.0, -1e10])).entropy())
    see("float actions", choice.log_prob(torch.tensor([0.0, 2.0])))
    see("column of actions", choice.log_prob(torch.LongTensor([[0], [2]])))


@case("distributions")
def unchecked_arguments():
    distributions = torch.distributions
    see("zero scale", distributions.Normal(floats(3), torch.zeros(3)).mean)
    see("negative scale", distributions.Normal(floats(3), -torch.ones(3)).log_prob(torch.ones(3)))
    see("NaN", distributions.Normal(torch.tensor([float("nan")]), 1.0).mean)
    see("number as a value", distributions.Normal(floats(3), 1.0).log_prob(0.5))
    see("outside Uniform", distributions.Uniform(0.0, 1.0).log_prob(torch.tensor(2.0)))
    see("outside Beta", distributions.Beta(torch.ones(1) * 2, torch.ones(1) * 2).log_prob(torch.tensor([1.5])))
    see("fraction for Bernoulli", distributions.Bernoulli(torch.ones(1) / 4).log_prob(torch.tensor([0.5])))
    see("fraction for Categorical", distributions.Categorical(torch.ones(3)).log_prob(torch.tensor(1.5)))
    see("no one-hot", distributions.OneHotCategorical(torch.ones(3)).log_prob(torch.tensor([0.2, 0.7, 0.1])))
    see("negative probs", distributions.Categorical(torch.tensor([-1.0, 3.0])).probs)
    see("all masked", distributions.Categorical(torch.zeros(2)).probs)
    see("lopsided covariance", distributions.MultivariateNormal(floats(2), torch.tensor([[1.0, 0.5], [0.0, 1.0]])).mean)
