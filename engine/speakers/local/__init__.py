"""The built-in model: an open model from Hugging Face, run on the CPU by llama.cpp."""
