function root = matlabroot()
    root = getenv('DOUBLE_ROOT');
end
