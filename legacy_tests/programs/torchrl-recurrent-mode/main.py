"""One LSTM, stepped during collection and run over whole sequences for training."""
import torch
from tensordict import TensorDict
from torchrl.modules import LSTMModule

lstm = LSTMModule(input_size=1, hidden_size=2, in_key="observation", out_key="embedding")
for parameter in lstm.parameters():
    torch.nn.init.constant_(parameter, 0.3)


def sequences():
    is_init = torch.tensor([True, False, False]).view(1, 3, 1)
    return TensorDict({"observation": torch.ones(1, 3, 1), "is_init": is_init}, [1, 3])


def show(td):
    print([round(x, 3) for x in td["embedding"][0, :, 0].tolist()])


training_lstm = lstm.set_recurrent_mode(True)
show(training_lstm(sequences()))
show(lstm(sequences()))
