"""The runner inside the Python runtime, which plays a submitted bot.

`app.py` is the entry point. componentize-py imports it once, and saves the interpreter's memory as
the runtime. Every bot then starts from that memory, so whatever is done on import costs a bot no
fuel, and is shared by all the bots of a process.

The runtime has no operating system: a call from CPython to one would stop the bot without a word.
So `system.py` replaces each function that makes such a call.
"""
