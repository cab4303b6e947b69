function double_undefined(name)
    error('MATLAB:UndefinedFunction', 'Unrecognized function or variable ''%s''.', name);
end
