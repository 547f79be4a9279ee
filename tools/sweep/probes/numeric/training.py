"""Layers, losses, initializers, optimizers and schedulers."""


@case("losses")
def regression():
    values, targets = floats(3, 1), floats(3) * 2
    see("mse", nn.functional.mse_loss(values, targets.view(3, 1)))
    see("mse, broadcast", nn.functional.mse_loss(values, targets))
    see("mse, summed", nn.MSELoss(size_average=False)(values, -values))
    see("mse, each", nn.MSELoss(reduce=False)(values, -values))
    see("mse, old name", nn.functional.mse_loss(values, -values, reduction="elementwise_mean"))
    see("huber", nn.SmoothL1Loss()(values, targets.view(3, 1)))
    see("huber, broadcast", nn.functional.smooth_l1_loss(values, targets))
    see("huber, each", nn.functional.smooth_l1_loss(values, -values, reduction="none"))
    see("l1", nn.functional.l1_loss(values, -values))


@case("losses")
def classification():
    logits, labels = floats(3, 4), torch.LongTensor([1, 0, 3])
    see("cross entropy", nn.CrossEntropyLoss()(logits, labels))
    see("nll", nn.functional.nll_loss(logits.log_softmax(1), labels))
    see("kl", nn.functional.kl_div(logits.log_softmax(1), (-logits).softmax(1)))
    see("bce", nn.BCELoss()(logits[0].sigmoid(), torch.ones(4)))
    see("bce of a column", nn.BCELoss()(floats(4, 1).sigmoid(), torch.ones(4)))
    see("bce of a wide target", nn.functional.binary_cross_entropy(logits[0].sigmoid(), torch.ones(4) * 1.2))
    see("bce at the bound", nn.functional.binary_cross_entropy(torch.zeros(1), torch.ones(1)))
    see("bce with logits", nn.functional.binary_cross_entropy_with_logits(logits, torch.ones(3, 4)))


@case("layers")
def activations():
    table, functional = floats(2, 3), nn.functional
    see("softmax", [functional.softmax(floats(3)), functional.softmax(table), functional.softmax(floats(2, 3, 4))])
    see("log_softmax", [functional.log_softmax(table), nn.Softmax()(table)])
    see("old names", [functional.tanh(table), functional.sigmoid(table)])
    see("rectifiers", [functional.relu(table), functional.elu(table), nn.LeakyReLU()(table), nn.SELU()(table)])
    see("softplus", functional.softplus(table))
    see("normalize", functional.normalize(table))
    see("norms", [nn.LayerNorm(3)(table)])
    see("pool", nn.MaxPool2d(2)(floats(1, 1, 4, 4)))
    see("interpolate", functional.interpolate(floats(1, 1, 4, 4), size=(3, 3), mode="bilinear"))


@case("layers")
def first_weights():
    see("Linear", list(nn.Linear(3, 2).parameters()))
    see("Conv2d", list(nn.Conv2d(1, 2, 2).parameters()))
    see("LSTMCell", list(nn.LSTMCell(2, 2).parameters()))
    see("GRU", list(nn.GRU(2, 2).parameters()))
    see("Embedding", nn.Embedding(3, 2).weight)
    see("BatchNorm", nn.BatchNorm1d(3).weight)
    see("LayerNorm", nn.LayerNorm(3).weight)


@case("layers")
def initializers():
    see("uniform", nn.init.uniform_(torch.empty(2, 3), -0.1, 0.1))
    see("normal", nn.init.normal_(torch.empty(2, 3), 0, 0.1))
    see("xavier", nn.init.xavier_uniform_(torch.empty(2, 3), gain=nn.init.calculate_gain("relu")))
    see("xavier, old name", nn.init.xavier_uniform(torch.empty(2, 3)))
    see("kaiming", nn.init.kaiming_uniform_(torch.empty(2, 3)))
    see("orthogonal", nn.init.orthogonal_(torch.empty(4, 8)))
    see("constant", nn.init.constant_(torch.empty(2), 0.1))


def trained(optimizer, network, steps=3):
    for _ in range(steps):
        optimizer.zero_grad()
        network(floats(4, 3)).pow(2).mean().backward()
        optimizer.step()
    return network.weight


@case("optimizers")
def first_steps():
    def by(kind, **options):
        network = layer()
        return trained(kind(network.parameters(), **options), network)

    see("SGD", by(torch.optim.SGD, lr=0.1, momentum=0.9, weight_decay=0.01))
    see("Adam", by(torch.optim.Adam, lr=0.1))
    see("Adam with options", by(torch.optim.Adam, lr=0.1, weight_decay=0.01, amsgrad=True))
    see("RMSprop", by(torch.optim.RMSprop, lr=0.01, alpha=0.95, eps=0.01, centered=True, momentum=0.9))
    see("Adagrad", by(torch.optim.Adagrad, lr=0.1))
    see("Adadelta", by(torch.optim.Adadelta))
    see("Adamax", by(torch.optim.Adamax, lr=0.1))


@case("optimizers")
def adam_arguments():
    def with_eps():
        network = layer()
        return trained(torch.optim.Adam(network.parameters(), lr=0.1, eps=1e-3), network)

    def with_betas():
        network = layer()
        return trained(torch.optim.Adam(network.parameters(), betas=(0, 0.9)), network)

    def with_numpy_rate():
        network = layer()
        return trained(torch.optim.Adam(network.parameters(), lr=np.float64(0.1), betas=[0.5, 0.9]), network)

    see("eps", with_eps())
    see("betas", with_betas())
    see("numpy rate", with_numpy_rate())


@case("optimizers")
def idle_parameters():
    first, second = layer(), layer()
    optimizer = torch.optim.Adam([*first.parameters(), *second.parameters()], lr=0.1)
    for network in (first, second):
        optimizer.zero_grad()
        network(floats(4, 3)).sum().backward()
        optimizer.step()
    see("weights", first.weight)


@case("optimizers")
def clipping():
    def clipped(clip, bound):
        network = layer()
        network(floats(4, 3)).sum().backward()
        return clip(network.parameters(), bound), network.weight.grad

    def logged():
        network = layer()
        network(floats(4, 3)).sum().backward()
        return nn.utils.clip_grad_norm_(network.parameters(), 0.5)

    see("norm", clipped(nn.utils.clip_grad_norm_, 0.5)[1])
    see("norm, old name", clipped(nn.utils.clip_grad_norm, 0.5)[1])
    see("value", clipped(nn.utils.clip_grad_value_, 0.5)[1])
    see("result", logged())


def rates(optimizer, scheduler, steps_first):
    seen = []
    for _ in range(4):
        if steps_first:
            scheduler.step()
        seen.append(float(optimizer.param_groups[0]["lr"]))
        optimizer.step()
        if not steps_first:
            scheduler.step()
    return seen


@case("schedulers")
def schedules():
    def by(kind, *arguments, steps_first=False):
        optimizer = torch.optim.SGD(layer().parameters(), lr=1.0)
        return rates(optimizer, kind(optimizer, *arguments), steps_first)

    see("StepLR", by(torch.optim.lr_scheduler.StepLR, 2, 0.5))
    see("StepLR, stepped first", by(torch.optim.lr_scheduler.StepLR, 2, 0.5, steps_first=True))
    see("MultiStepLR", by(torch.optim.lr_scheduler.MultiStepLR, [1, 3]))
    see("ExponentialLR", by(torch.optim.lr_scheduler.ExponentialLR, 0.5))
    see("LambdaLR", by(torch.optim.lr_scheduler.LambdaLR, lambda epoch: 1 - epoch / 10))
    see("CosineAnnealingLR", by(torch.optim.lr_scheduler.CosineAnnealingLR, 4))


@case("schedulers")
def reading_the_rate():
    optimizer = torch.optim.SGD(layer().parameters(), lr=1.0)
    scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 1, 0.5)
    optimizer.step()
    scheduler.step()
    see("get_lr", scheduler.get_lr())
    see("after an epoch is given", scheduler.step(3) or optimizer.param_groups[0]["lr"])


@case("autograd")
def order_of_steps():
    def update(optimizer, loss):
        optimizer.zero_grad()
        loss.backward(retain_graph=True)
        optimizer.step()

    def stepped_elsewhere():
        critic = nn.Sequential(layer(), layer(2, 1))
        optimizer = torch.optim.SGD(critic.parameters(), lr=0.1)
        value = critic(floats(4, 3))
        update(optimizer, value.pow(2).mean())
        update(optimizer, value.mean())
        return critic[0].weight

    see("stepped elsewhere", stepped_elsewhere())


@case("autograd")
def gradients():
    network = layer()
    loss = network(floats(4, 3)).pow(2).mean()
    first = torch.autograd.grad(loss, network.parameters(), create_graph=True)
    flat = torch.cat([each.contiguous().view(-1) for each in first])
    see("second order", torch.autograd.grad(flat.pow(2).sum(), network.parameters(), retain_graph=True))
    see("with a gradient of one element", loss.backward(torch.ones(1)))
    see("vector", nn.utils.parameters_to_vector(network.parameters()))
    see("scaled sum", floats(3).add_(0.5, floats(3)))
    see("addcmul", floats(3).addcmul_(0.5, floats(3), floats(3)))
    see("soft update", network.bias.data.copy_(0.5 * network.bias.data + 0.5))


@case("autograd")
def changes_in_place():
    def of_a_parameter():
        network = layer()
        network.weight[0].fill_(1.0)
        return network.weight.data

    def of_an_unbound_row():
        first, second = layer()(floats(2, 3)).unbind(0)
        first += 1
        return first + second

    def of_a_row_in_a_loop():
        values = layer()(floats(2, 3))
        for row in values:
            row *= 2
        return values

    def of_a_sample():
        network = layer()
        policy = torch.distributions.Normal(network(floats(2, 3)), 1.0)
        action = policy.sample()
        log_prob = policy.log_prob(action)
        action.clamp_(-0.1, 0.1)
        log_prob.sum().backward()
        return network.bias.grad

    see("parameter", of_a_parameter())
    see("unbound row", of_an_unbound_row())
    see("row in a loop", of_a_row_in_a_loop())
    see("sample", of_a_sample())


@case("autograd")
def own_function():
    class Halved(torch.autograd.Function):
        def forward(self, values):
            return values.clone()

        def backward(self, gradient):
            return gradient / 2

    see("called as an object", Halved()(layer()(floats(3))))


@case("layers")
def batches():
    import torch.utils.data

    see("next", iter(torch.utils.data.DataLoader([1, 2], batch_size=2)).next())
    see("collated", next(iter(torch.utils.data.DataLoader([(0.5, True, np.ones(1))], batch_size=1))))
    see("recurrent", nn.LSTM(3, 2)(floats(2, 1, 3))[0])
    see("one in evaluation", nn.BatchNorm1d(3).eval()(torch.zeros(1, 3)))
