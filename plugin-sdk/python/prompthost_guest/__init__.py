"""The part of the SDK that runs only inside the component. Plugins never import it.

`main` runs once, during the build, and every call starts from the memory that it leaves.
"""
